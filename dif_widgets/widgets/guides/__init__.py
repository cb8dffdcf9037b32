"""Each workflow's steps, as data: a module under the workflow's name, with a `GUIDE` that `registry` lists."""
