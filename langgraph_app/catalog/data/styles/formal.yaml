description: Measured and exact, for reports.
voice: Write in a measured, exact tone, in the third person.
reading_grade: 13
banned_terms: [awesome, no-brainer, gonna, mind-blowing]
