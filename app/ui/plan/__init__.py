"""The Plan page: its questions, presets and links, a pilot, and the plan that they make."""
