"""The Django app behind the Django portal. Only the child process imports it."""
