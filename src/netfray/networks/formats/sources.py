def files_of(path):
    return [path]
