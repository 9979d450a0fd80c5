"""play.py record|judge GROUP SCENARIO OUT: one scenario, inside the isolation that `run` sets up."""

import importlib
import json
import sys
import traceback
from dataclasses import asdict
from pathlib import Path
from types import ModuleType

from judge import Judge
from result import Result
from scene import Scene, Script


def find(group: str, name: str) -> tuple[ModuleType, Script]:
    """An agent's scenarios are scripts. A suite lists pairs of an agent's module and a script."""
    if (Path(__file__).parent / f"agents/{group}.py").exists():
        scripts = importlib.import_module(f"scenarios.{group}").SCENARIOS
        return importlib.import_module(f"agents.{group}"), scripts[name]
    return importlib.import_module(f"suites.{group}").SCENARIOS[name]


def play(mode: str, group: str, name: str, out: str) -> Result:
    agent, script = find(group, name)
    folder = Path(out) / group / name
    scene = Judge(agent, folder) if mode == "judge" else Scene(agent, folder)
    problems = []
    try:
        script(scene)
    except Exception as problem:
        place = traceback.extract_tb(problem.__traceback__)[-1]
        problems.append(f"{type(problem).__name__} at {Path(place.filename).name}:{place.lineno}: {problem}")
    result = Result(scene.verdict() + problems, scene.unbuilt, scene.lags, scene.figures)
    if scene.term:
        scene.term.close()
        scene.save()
    return result


if __name__ == "__main__":
    print(json.dumps(asdict(play(*sys.argv[1:]))))
