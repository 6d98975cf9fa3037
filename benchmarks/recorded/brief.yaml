# Every organization, person and figure in these sources is invented.
topic: "A salesman says a robot floor scrubber will cut our school's cleaning hours by 70% and pay for itself in a year. Is that true, and should we get one?"
audience: School business managers and site managers in the UK with no technical background
template: explainer
words: 1500
details: "For The School Site Review. Weigh the supplier's claim against the independent evidence and what site staff say, and give a clear verdict on who should and should not buy."
sources: [sources]
