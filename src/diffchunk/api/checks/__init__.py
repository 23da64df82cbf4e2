"""The findings that diffchunk makes itself, and the settings that say what they do."""
