// Runs before the page's own scripts, and watches what it plays and which tracks it holds.
window.probe = {
  audibleS: 0,
  tracks: [],
  liveTracks: () => probe.tracks.filter((t) => t.readyState === "live").length,
};

const getUserMedia = MediaDevices.prototype.getUserMedia;
MediaDevices.prototype.getUserMedia = async function (constraints) {
  const stream = await getUserMedia.call(this, constraints);
  probe.tracks.push(...stream.getTracks());
  return stream;
};

// Only sampled sound on its way to the speaker is measured, which leaves out the chime and the alarm.
let meter;
const connect = AudioNode.prototype.connect;
AudioBufferSourceNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) {
    meter ??= this.context.createScriptProcessor(4096, 1, 1);
    meter.onaudioprocess = ({ inputBuffer }) => {
      if (inputBuffer.getChannelData(0).some((sample) => Math.abs(sample) > 0.05))
        probe.audibleS += inputBuffer.duration;
    };
    connect.call(connect.call(this, meter), target);
  }
  return connect.call(this, target);
};
