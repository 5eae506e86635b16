import { InputError } from '@radioprint/core';
import type { Capture } from '../captures/capture.js';
import type { Metadata } from '../formats/sigmf-metadata.js';

// ORACLE (Sankhe et al., INFOCOM 2019). Its metadata names the same transmitter in every file.
const FILE_NAME = /^WiFi_air_X310_([0-9A-Z]+)_(\d+)ft_run(\d+)$/i;
/** The input length of the authors' network. */
const WINDOW = 128;

/** For a recording in ORACLE's layout, its real datatype and its labels. `name` has no folder or extension. */
export function recognizeOracle(
  name: string,
  { global, annotations, wrapped }: Metadata,
  dataBytes: number,
  datatypeOption?: string,
): { datatype: string; preset: Capture['preset'] } | undefined {
  const named = FILE_NAME.exec(name);
  if (!(named || wrapped) || !/^cf32(_le)?$/.test(global['core:datatype']) || annotations.length > 1) return undefined;
  // The published files say cf32 and hold float64 pairs, while the publisher's converter writes float32.
  const samples = annotations[0]?.['core:sample_count'];
  const datatype = datatypeOption ?? { 8: 'cf32_le', 16: 'cf64_le' }[dataBytes / (samples ?? NaN)];
  if (!datatype) {
    throw new InputError(
      `It is in ORACLE's layout, but its ${dataBytes} bytes are not ${samples ?? 'a stated number of'} samples of 8 or 16 ` +
        'bytes, so it may be cut short. Copy it again, or give --datatype (the published files are cf64).',
    );
  }
  if (!named) return { datatype, preset: { columns: {}, window: WINDOW } };
  const [, transmitter, feet, run] = named;
  return { datatype, preset: { transmitter, columns: { distance: `${feet}ft`, run }, window: WINDOW } };
}
