description: A LinkedIn post of up to 3,000 characters.
words: 150
max_characters: 3000
titled: false
headings: false
blocks: [paragraph, list]
seo_stance: none
