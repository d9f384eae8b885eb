"""Only the fork server imports this. Ctrl+C while it loads torch then prints no traceback."""

import signal

signal.signal(signal.SIGINT, signal.SIG_DFL)
