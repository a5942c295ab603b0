"""The signals that stop a run."""

import signal


def stopping_signals() -> list[signal.Signals]:
    """A closed terminal stops a run too, unless nohup has said otherwise."""
    is_under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM] if is_under_nohup else [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
