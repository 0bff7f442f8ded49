programs += instructions instructions_unoptimized instructions_mpi hot_paths

$(OUT)/instructions: instructions.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -o $@ $< $(CORE)
$(OUT)/instructions_unoptimized: instructions.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -O0 -fPIC -o $@ $< $(CORE)
$(OUT)/instructions_mpi: instructions.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -DWITH_MPI -o $@ $< $(LINKED)
$(OUT)/hot_paths: hot_paths.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -U_FORTIFY_SOURCE -o $@ $< $(LINKED)
