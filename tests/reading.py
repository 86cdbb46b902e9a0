"""Ingest a transcript, and pick parts out of its events."""


def read(history, transcript):
    transcript.write()
    report = history.ingest()
    assert (report.warnings, report.unreadable) == ([], [])
    return history.events(transcript.id)


def said(events):
    return [(event.kind, event.text) for event in events]


def typed(events):
    return [event.text for event in events if event.kind == "user"]


def lost(events):
    return [event.text for event in events if event.lost]
