"""The lessons' pictures: `figures` is what they are made of, `examples` what they show, and `svg` how they look."""
