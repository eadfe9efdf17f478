print '(a)', 'hello from Fortran'
end
