programs += steady steady_serial bounds bounds_serial

$(OUT)/steady $(OUT)/bounds: $(OUT)/%: %.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -o $@ $< $(LINKED)
$(OUT)/steady_serial $(OUT)/bounds_serial: $(OUT)/%_serial: %.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -DWITHOUT_MPI -o $@ $< $(CORE)
