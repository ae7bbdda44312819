# The sample clip, and the demonstration that runs on it.

SAMPLE := samples/scene.mp4

.PHONY: demo sample picture
demo: $(BUILD)/vflow
	@echo "$< $(SAMPLE) --flow $(BUILD)/demo/"
	$< $(SAMPLE) --flow $(BUILD)/demo/ --overwrite
	@echo "Play $(SAMPLE), then open $(BUILD)/demo/flow_000024.png and its neighbours."
	@echo "Hue is the direction of motion and strength of colour its speed: the turning wheel shows"
	@echo "every hue, each ball has its own, and near hills are stronger than far ones."
	@echo "The .flo file beside each picture holds the vectors."

$(BUILD)/samples/scene: $(call objects,samples/scene.c) $(BUILD)/flags/link
	$(LINK)

# The clip is committed, because making it takes the ffmpeg program.
sample: $(BUILD)/samples/scene
	$< >$<.ppm
	ffmpeg -v error -y -f ppm_pipe -framerate 24 -i $<.ppm -pix_fmt yuv420p -colorspace smpte170m \
	    -c:v libx264 -preset veryslow -crf 18 -threads 1 -movflags faststart $(SAMPLE)
	rm $<.ppm

picture: demo
	ffmpeg -v error -y -i $(SAMPLE) -i $(BUILD)/demo/flow_000024.png -frames:v 1 -pred mixed \
	    -filter_complex '[0]select=eq(n\,24),setpts=0,format=rgb24[a];[a][1]hstack,scale=960:-1:flags=lanczos' \
	    -compression_level 9 docs/images/scene.png
