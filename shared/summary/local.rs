//! The summary of a session on this machine.

use super::{Open, Summary, Terminal, UnknownFields, WallTime, Worker};
use crate::store::Session;

impl Summary {
    pub fn of(session: &Session) -> Self {
        let record = &session.record;
        let status = &session.status;
        // A wrapper that was killed has left both in its record.
        let (open_box, queued) = if session.alive {
            (record.facts.box_serial(), record.queued)
        } else {
            (None, 0)
        };
        Self {
            id: record.id.clone(),
            agent: record.agent().to_owned(),
            state: Open::Known(status.state),
            raw_state: Open::Known(status.raw_state),
            reason: status.reason.map(Open::Known),
            light: Open::Known(status.state.light()),
            since: WallTime(status.since),
            started_at: record.facts.started.into(),
            title: record.title().map(str::to_owned),
            name: record.name.clone(),
            detail: status.detail.clone(),
            cwd: record.place.cwd.clone(),
            project: record.place.project.clone(),
            project_name: Some(record.place.project_name().to_owned()),
            branch: record.place.branch.clone(),
            pid: record.pid,
            conversation: record.about.conversation.clone(),
            mode: record.about.mode.clone(),
            model: record.about.model.clone(),
            context_percent: record.about.context_percent,
            parent: record.parent.clone(),
            unread: status.unread,
            flag: record.facts.flag.clone(),
            question_pending: session.alive && record.facts.question.is_some(),
            quiet: status.quiet,
            stale: session.is_stale(),
            resets_at: status.resets_at,
            wakes_at: status.wakes_at,
            workers: workers(session),
            checkout: Some(record.place.checkout.clone()),
            terminal: Terminal {
                program: record.terminal.program.clone(),
                pane: record.terminal.pane.clone(),
                socket: record.terminal.socket.clone(),
                tty: record.terminal.tty.clone(),
                unknown: UnknownFields::new(),
            },
            turn: record.facts.turn_serial(),
            open_box,
            queued,
            messages: record.messages.unwrap_or_default(),
            started_by: record.facts.started_by.map(Open::Known),
            last_answer: record.about.last_answer.clone(),
            ended_at: session.ended_at().map(WallTime::from),
            exit_code: record.facts.exit_code,
            wrapped: session.is_wrapped(),
            host: None,
            unreachable: false,
            via: None,
            unknown: UnknownFields::new(),
        }
    }
}

fn workers(session: &Session) -> Vec<Worker> {
    if !session.alive {
        return Vec::new();
    }
    let workers = session.record.facts.workers.iter();
    workers
        .filter(|worker| worker.counts)
        .map(|worker| Worker {
            id: worker.id.clone(),
            kind: Open::Known(worker.kind),
            title: worker.title.clone(),
            started_at: worker.started.into(),
            responding: worker.is_responding(session.read_at),
            unknown: UnknownFields::new(),
        })
        .collect()
}
