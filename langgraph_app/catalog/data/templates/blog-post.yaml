description: A post that makes one useful point for a general reader.
purpose: A blog post that makes one useful point clearly.
words: 800
blocks: [paragraph, list, steps, table, figure, subheading, quote]
schema_type: BlogPosting
outline:
  - {role: opening, heading: "", share: 0.15, purpose: Give the main point and why it matters to the reader.}
  - {share: 0.73, repeats: true, loose: true, purpose: Explain one main point with specific details.}
  - {role: ending, share: 0.12, purpose: Tell the reader what to take away without adding new facts.}
