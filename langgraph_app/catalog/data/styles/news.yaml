description: Facts first and no boasting, for announcements.
voice: Write like a news report, in the third person, with the facts first and no praise.
reading_grade: 11
banned_terms: [thrilled to announce, excited to announce, best-in-class, world-class]
