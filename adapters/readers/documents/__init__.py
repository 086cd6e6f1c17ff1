"""Scientific documents as their running text: HTML, PDF, Markdown and plain text."""
