description: A lesson for developers, with code that is checked for syntax.
purpose: A tutorial that teaches a developer to build one thing.
words: 1000
style: instructional
blocks: [paragraph, list, steps, table, code, subheading]
schema_type: TechArticle
outline:
  - {role: opening, heading: "", share: 0.16, purpose: Say what the reader will build and what they need first.}
  - {share: 0.72, repeats: true, loose: true, purpose: Explain one step and show a short code example.}
  - {role: ending, share: 0.12, purpose: Sum up what was built without adding new facts.}
