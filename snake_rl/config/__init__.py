"""From a command line or a stored file to checked settings. Nothing here imports torch or Ray."""
