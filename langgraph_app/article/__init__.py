"""The values of an article: brief, evidence, document, findings and record, and their Markdown."""
