description: Your own site or CMS, with every kind of block and full SEO.
