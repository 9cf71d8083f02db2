// Every command of the manifest, by the rest of its id.
import * as vscode from 'vscode';
import type { Command } from '../services';
import { approveAction, revokeAction, settleAction, showAction } from './actions';
import { acceptCheckFailures, check, showCheckOutput } from './check';
import { checkpoint, snapshot } from './checkpoint';
import { removeApiKey, setApiKey } from './claude';
import { connect, disconnect, doctor } from './connect';
import { editCommand } from './edit-command';
import { addFeature, clearFilter, expandGoal, filterFeatures, mark } from './features';
import { chooseEncoding, chooseFile, openSource } from './files';
import { accept, acceptRetirement, audit, declineRetirement, repair } from './guard';
import { draftWithClaude, handoff } from './handoff';
import { init } from './init';
import { allowPolling, answer, deliver, record, resolve, saveAnswer } from './matters';
import { addNote, decide, settleStep } from './notes';
import { checkPrefix } from './prefix';
import { pruneAll, pruneOld } from './prune';
import { searchHistory } from './recall';
import { showReport } from './report';
import { continueRestore, openCheckpoint, restoreAll, restoreFile, restoreLastGreen, undoRestore } from './restore';
import { resume, showBrief } from './resume';
import { addQuote, commitReview, decideStep, editSubject, showFailure } from './review';
import { directRun, haltRunBy, mergeRun, reviewRun, showRun, showRunLog } from './run';
import { compact, pinSession, sessionMenu } from './session';
import { resumeRun, startRun } from './start-run';
import { archive, keepBothSides } from './tidy';
import { confirm, proposeCommands, showReceipt, verify, verifyAll } from './verify';

/** These only read, and so work in Restricted Mode. */
export const READING: Record<string, Command> = {
  open: openSource,
  status: ({ workspace }) => Promise.all([vscode.commands.executeCommand('baton.progress.focus'), workspace.reload()]),
  brief: showBrief,
  recall: searchHistory,
  report: showReport,
  context: sessionMenu,
  pinSession,
  filterFeatures,
  clearFilter,
  showCheckOutput,
  showReceipt,
  showAction,
  showRun,
  showRunLog,
  prefix: checkPrefix,
  'review.cancel': ({ reviews }) => reviews.cancel(),
  'review.showFailure': showFailure,
};

export const ACTING: Record<string, Command> = {
  init,
  handoff,
  draftWithClaude,
  setApiKey,
  removeApiKey,
  compact,
  resume,
  check,
  acceptFailures: acceptCheckFailures,
  checkpoint,
  snapshot,
  openCheckpoint,
  restore: restoreAll,
  restoreFile,
  restoreLastGreen,
  undoRestore,
  continueRestore,
  verify,
  verifyAll,
  editCommand,
  confirm,
  proposeCommands,
  repair,
  accept,
  acceptRetirement,
  declineRetirement,
  audit,
  connect,
  disconnect,
  doctor,
  answer,
  saveAnswer,
  wait: record('wait'),
  block: record('block'),
  resolve,
  allowPolling,
  deliver,
  approveAction,
  revokeAction,
  settleAction,
  prune: pruneOld,
  pruneAll,
  startRun,
  pauseRun: haltRunBy('pause'),
  stopRun: haltRunBy('stop'),
  resumeRun,
  tellRun: directRun,
  reviewRun,
  mergeRun,
  note: addNote,
  decide,
  finishStep: settleStep('done'),
  dropStep: settleStep('drop'),
  addFeature,
  expandGoal,
  markPassing: mark(true),
  markFailing: mark(false),
  chooseFile,
  chooseEncoding,
  archive,
  keepBoth: keepBothSides,
  'review.commit': commitReview,
  'review.save': commitReview,
  'review.editSubject': editSubject,
  'review.quote': addQuote,
  'review.keep': decideStep('keep'),
  'review.finish': decideStep('finish'),
  'review.drop': decideStep('drop'),
};
