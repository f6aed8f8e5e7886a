"""Runs that are made to suffer faults. Each script fails unless its run comes through."""
