! Unsupported: an edit descriptor that is not supported
print '(t5, i1)', 1
end
