"""A review from round to round, with its findings at their lines."""
