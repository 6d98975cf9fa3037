description: Commands in order, for guides and tutorials.
voice: Tell the reader what to do, one action to a sentence.
reading_grade: 9
banned_terms: [obviously, needless to say, as everyone knows]
