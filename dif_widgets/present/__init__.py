"""Tables, charts and prose, and the outline that orders them. They read decisions and make none."""
