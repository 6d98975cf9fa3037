description: Plain and direct. Every other style builds on it.
voice: Write plainly and directly, with specific words and no hype.
reading_grade: 10
stock_phrase_limit: 1
stock_phrases:
  - delve into
  - in today's fast-paced
  - in today's digital
  - in today's world
  - it is important to note
  - it's important to note
  - it is worth noting
  - it's worth noting
  - game-changer
  - game-changing
  - ever-evolving
  - ever-changing landscape
  - a testament to
  - rich tapestry
  - in the realm of
  - unlock the power
  - unlock the potential
  - unlock the full potential
  - harness the power
  - navigate the complexities
  - embark on a journey
  - play a crucial role
  - play a pivotal role
  - look no further
  - let's dive in
  - to the next level
  - at the end of the day
  - in conclusion
