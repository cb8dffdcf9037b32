"""What outlasts the kernel: saved choices, the notebook's copy of the results, and uploaded files."""
