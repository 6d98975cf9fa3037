description: A long, sourced argument for people who have to decide.
purpose: A white paper that sets out a problem and the evidence for decision makers.
words: 2000
tiers: [standard, premium]
research: required
style: formal
contents: true
markers: true
blocks: [paragraph, list, table, figure, subheading, quote]
schema_type: Report
outline:
  - {role: opening, heading: Summary, share: 0.1, purpose: State the main finding and why it matters.}
  - {share: 0.14, purpose: Describe the problem and who it affects.}
  - {share: 0.54, repeats: true, purpose: Present one finding with its evidence.}
  - {heading: Recommendations, share: 0.14, purpose: Recommend actions that follow from the evidence.}
  - {role: ending, heading: Conclusion, share: 0.08, purpose: Sum up the argument without adding new facts.}
