"""The course: the list of lessons, and the strip that goes beside a page during one."""
