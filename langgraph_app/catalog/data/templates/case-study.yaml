description: One customer's problem, what was done and what came of it.
purpose: A case study that tells how one organization solved a problem.
words: 700
inputs:
  customer: who the story is about
  results: what changed for them
blocks: [paragraph, list, table, figure, subheading, quote]
markers: false
outline:
  - {role: opening, heading: "", share: 0.14, purpose: Say who the story is about and what they achieved.}
  - {share: 0.22, purpose: Describe the problem that they faced.}
  - {share: 0.28, repeats: true, loose: true, purpose: Describe what they did about the problem.}
  - {share: 0.24, purpose: Report the results exactly as they were given.}
  - {role: ending, share: 0.12, purpose: Say what others can learn without adding new facts.}
