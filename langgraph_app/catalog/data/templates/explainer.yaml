description: What a thing is, how it works and where its limits lie, from sources.
purpose: An explainer that helps a newcomer understand one subject.
words: 900
research: required
blocks: [paragraph, list, steps, table, figure, subheading, quote]
outline:
  - {role: opening, heading: "", share: 0.15, purpose: Answer the question in plain words and say why it matters.}
  - {share: 0.55, repeats: true, loose: true, purpose: Explain how one part of the subject works.}
  - {share: 0.18, purpose: Say where its limits lie.}
  - {role: ending, share: 0.12, purpose: Say what follows for the reader without adding new facts.}
