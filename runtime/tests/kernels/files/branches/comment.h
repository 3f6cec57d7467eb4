/* Embedding this would end the comment around its include. */
#error not included
