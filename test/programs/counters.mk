programs += counted counted_unmodified
$(OUT)/counted: counted.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -fopenmp -o $@ $< $(LINKED)
$(OUT)/counted_unmodified: counted.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -fopenmp -DUNMODIFIED -o $@ $<
