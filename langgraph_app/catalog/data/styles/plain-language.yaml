description: Short sentences and everyday words, for the widest audience.
voice: Use short sentences, everyday words and the active voice.
reading_grade: 6
stock_phrase_limit: 0
preferred_terms:
  - {use: use, instead_of: [utilize, utilise]}
  - {use: to, instead_of: in order to}
  - {use: before, instead_of: prior to}
  - {use: start, instead_of: commence}
  - {use: if, instead_of: in the event that}
  - {use: because, instead_of: due to the fact that}
