"""Results as text, Markdown, HTML and figures. This layer holds no statistics."""
