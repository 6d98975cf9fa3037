description: A post on X of up to 280 characters.
words: 28
max_characters: 280
titled: false
headings: false
blocks: [paragraph]
seo_stance: none
