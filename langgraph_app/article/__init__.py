"""An article's values (brief, rules, corpus, evidence, document, findings, review and record),
and the Markdown that is rendered from them.
"""
