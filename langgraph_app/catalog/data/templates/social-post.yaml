description: One point in a few sentences, with no title or headings.
purpose: A short social media post that makes one point.
words: 80
platform_sets_length: true
style: conversational
titled: false
uncited_cap: 0.7
blocks: [paragraph]
seo_stance: none
outline:
  - {heading: "", purpose: Lead with the most useful point and say why it matters.}
