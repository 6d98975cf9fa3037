# A template of your own. The file's name is the template's: --template product-update
description: What changed in the product, and what users should do.
purpose: A product update that tells users what changed.
words: 400
research: possible
blocks: [paragraph, list]
inputs:
  product: the name of the product
outline:
  - role: opening
    heading: ""
    share: 0.2
    purpose: Say what changed and why it matters.
  - share: 0.6
    repeats: true
    purpose: Describe one change and who it helps.
  - role: ending
    heading: What to do next
    share: 0.2
    purpose: Tell users what to do without adding new facts.
