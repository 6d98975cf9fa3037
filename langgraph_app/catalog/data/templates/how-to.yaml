description: Numbered steps that take the reader through one task.
purpose: A how-to guide that takes the reader through one task in order.
words: 700
style: instructional
blocks: [paragraph, list, steps, table, subheading]
outline:
  - {role: opening, heading: "", share: 0.2, purpose: Give the short answer and what the reader needs first.}
  - {share: 0.65, repeats: true, loose: true, purpose: Give the next step of the task and all that it takes.}
  - {role: ending, share: 0.15, purpose: Tell the reader how to check that it worked or where to turn if they are stuck.}
