programs += placed placed_serial
$(OUT)/placed: placed.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -fopenmp -o $@ $<
$(OUT)/placed_serial: placed.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -fopenmp -DWITHOUT_MPI -o $@ $<
