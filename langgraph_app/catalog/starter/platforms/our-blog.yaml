# Where you publish, and its limits: --platform our-blog
description: The team's own blog.
max_words: 2500
seo_stance: full
seo_title_limit: 60
seo_description_limit: 155
