description: An announcement for journalists, with the news first.
purpose: A press release, in the form that news desks expect, that announces news in the third person.
words: 350
style: news
inputs:
  organization: who is making the announcement
blocks: [paragraph, list, subheading]
seo_stance: light
schema_type: NewsArticle
markers: false
outline:
  - {role: opening, heading: "", share: 0.25, purpose: State who is announcing what and why it matters.}
  - {heading: "", share: 0.57, repeats: true, loose: true, purpose: Give the most important details of the news.}
  - {role: ending, heading: "", share: 0.18, purpose: Say who the organization is using only the facts given.}
