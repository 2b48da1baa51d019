from basketry.readers.assemble import assemble
from basketry.readers.objects import read_objects
def read(source, reading):
    return read_objects(source)
