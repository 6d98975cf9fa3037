description: No rules of its own. What a team adds here holds in every vertical.
