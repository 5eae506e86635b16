import { InputError } from '@radioprint/core';
import { readCapture } from '@radioprint/datasets';
import { createModeSDecoder, type ModeSMessage } from '@radioprint/dsp';
import { note, plural, print } from '../output.js';

export async function decode(
  file: string,
  options: { datatype?: string; rate?: number; swapIq?: boolean },
): Promise<void> {
  const capture = await readCapture(file, options);
  const { sampleRate } = capture;
  if (!sampleRate) throw new InputError(`${file} does not state its sample rate. Give it, as in --rate 2e6.`);
  const decoder = createModeSDecoder({ sampleRate });

  let count = 0;
  const printMessages = (messages: ModeSMessage[]) => {
    count += messages.length;
    if (messages.length > 0)
      print(messages.map(({ sample, df, icao, hex }) => `${sample},${df},${icao},${hex}`).join('\n'));
  };
  print('sample,df,icao,hex');
  for await (const chunk of capture.chunks()) printMessages(decoder.push(chunk));
  printMessages(decoder.finish());
  note(count > 0 ? `${plural(count, 'message')}.` : 'No messages. Check --datatype and --rate.');
}
