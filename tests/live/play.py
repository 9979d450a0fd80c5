"""play.py record|judge GROUP SCENARIO OUT: one scenario, inside the isolation that `run` sets up."""

import importlib
import json
import sys
from pathlib import Path

from judge import Judge
from scene import Scene

mode, name, scenario, out = sys.argv[1:]
if (Path(__file__).parent / f"agents/{name}.py").exists():
    agent = importlib.import_module(f"agents.{name}")
    script = agent.SCENARIOS[scenario]
else:
    # A suite's scenarios each name their agent: SCENARIOS[name] = (agent's module, script).
    agent, script = importlib.import_module(f"suites.{name}").SCENARIOS[scenario]
scene = {"record": Scene, "judge": Judge}[mode](agent)
faults = []
try:
    script(scene)
except Exception as problem:
    faults.append(f"{type(problem).__name__}: {problem}")
if mode == "judge":
    faults = scene.verdict() + faults
if scene.term:
    scene.term.close()
    scene.save(Path(out) / name / scenario)
print(json.dumps({"faults": faults, "lags": getattr(scene, "lags", [])}))
