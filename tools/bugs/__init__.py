"""The benchmark of bug finding, and the apps with planted bugs that it explores."""
