description: A few short items for subscribers.
purpose: A newsletter that gives subscribers a few short, useful items.
words: 500
style: conversational
seo_stance: none
markers: false
outline:
  - {role: opening, heading: "", share: 0.15, purpose: Tell readers what this issue covers and why it matters.}
  - {share: 0.73, repeats: true, loose: true, purpose: Report one item and what it means for the reader.}
  - {role: ending, heading: "", share: 0.12, purpose: Suggest one next step without adding new facts.}
