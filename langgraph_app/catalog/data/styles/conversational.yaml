description: Warm and brief, for newsletters and social posts.
voice: Speak to the reader as "you", in short, friendly sentences with no hype.
reading_grade: 8
